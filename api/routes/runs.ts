import { router } from '../router.ts'

export const runsRoutes = router()
