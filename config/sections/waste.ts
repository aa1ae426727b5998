export const wasteSettings = {}
