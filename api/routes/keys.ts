import { router } from '../router.ts'

export const keysRoutes = router()
