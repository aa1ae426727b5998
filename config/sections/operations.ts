export const operationSettings = {}
