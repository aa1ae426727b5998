/** The attributes that mean each label, best first. Keys named in the settings come before these. */
export const LABEL_KEYS = {
  tenant: ['tenant_id', 'tenant.id', 'tenantId', 'tenant'],
  business_type: ['business_type', 'business.type', 'businessType'],
  business_path: ['business_path', 'business.path', 'businessPath'],
  run: ['agent_run_id', 'agent.run_id', 'agent.run.id', 'agentRunId'],
  session: ['session.id', 'session_id', 'sessionId', 'gen_ai.conversation.id'],
  user: ['user.id', 'user_id', 'userId', 'enduser.id'],
  agent: ['agent.name', 'agent_name', 'agent.id', 'agent_id'],
  agent_version: ['agent.version', 'agent_version', 'gen_ai.agent.version'],
  prompt_version: ['prompt_template_version', 'prompt_version', 'prompt.version'],
  step: ['step.name', 'step_name'],
  step_type: ['step.type', 'step_type'],
  step_index: ['step.index', 'step_index'],
  service: ['service.name', 'service'],
  environment: ['deployment.environment.name', 'deployment.environment', 'environment', 'env'],
} as const

export type Label = keyof typeof LABEL_KEYS
