import { router } from '../router.ts'

export const backupsRoutes = router()
