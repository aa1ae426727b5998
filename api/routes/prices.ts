import { router } from '../router.ts'

export const pricesRoutes = router()
