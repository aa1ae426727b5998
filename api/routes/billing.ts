import { router } from '../router.ts'

export const billingRoutes = router()
