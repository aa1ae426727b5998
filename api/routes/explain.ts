import { router } from '../router.ts'

export const explainRoutes = router()
