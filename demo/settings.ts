/** The settings file of the sample company. */
export const DEMO_SETTINGS = ''
