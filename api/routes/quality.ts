import { router } from '../router.ts'

export const qualityRoutes = router()
