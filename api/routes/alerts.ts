import { router } from '../router.ts'

export const alertsRoutes = router()
