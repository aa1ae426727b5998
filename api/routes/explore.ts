import { router } from '../router.ts'

export const exploreRoutes = router()
