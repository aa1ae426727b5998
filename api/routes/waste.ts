import { router } from '../router.ts'

export const wasteRoutes = router()
