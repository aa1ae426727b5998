import { router } from '../router.ts'

export const sqlRoutes = router()
