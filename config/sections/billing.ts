export const billingSettings = {}
