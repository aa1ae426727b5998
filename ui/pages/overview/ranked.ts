export const RANKED_OPTIONS = [
  { value: 'business_path', label: 'Path' },
  { value: 'agent', label: 'Agent' },
  { value: 'tenant', label: 'Tenant' },
  { value: 'step', label: 'Step' },
] as const
