export const alertSettings = {}
