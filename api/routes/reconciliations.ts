import { router } from '../router.ts'

export const reconciliationsRoutes = router()
