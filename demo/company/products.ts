import { MODELS } from '../models.ts'
import { type AgentPlan, ask, retrieval, sometimes, tool, turn } from '../plan.ts'
import { type Instrumentation, serviceResource } from '../spans.ts'

export interface Product {
  businessType: string
  /** On a weekday of the first week. */
  runsPerDay: number
  /** Days after the start of last week. Default: it has always been there. */
  launchDay?: number
  instrumentation: Instrumentation
  agent: AgentPlan
}

const getOrder = tool('get_order', 'order_id', 6000, 'Order found: 3 items, delivered')

const policy: AgentPlan = {
  name: 'policy',
  version: '1.9.0',
  promptVersion: 'v7',
  model: MODELS.sonnet,
  systemTokens: 12_000,
  taskTokens: 34_000,
  idleTools: ['get_regional_rules'],
  turns: [
    turn('find_rules', 260, retrieval('search_policies', 14_000, '6 passages from the returns policy')),
    turn('decide', 750),
  ],
}

const fraudCheck: AgentPlan = {
  name: 'fraud_check',
  version: '1.2.0',
  promptVersion: 'v2',
  model: MODELS.gpt5,
  systemTokens: 6144,
  taskTokens: 16_000,
  turns: [
    turn('gather_signals', 600, tool('get_account_history', 'account_id', 18_000, '14 orders, 1 earlier refund')),
    turn('score_risk', 1400),
  ],
}

const triage: AgentPlan = {
  name: 'triage',
  version: '2.4.1',
  promptVersion: 'v12',
  model: MODELS.sonnet,
  systemTokens: 14_000,
  taskTokens: 6500,
  idleTools: ['escalate_to_human', 'send_voucher'],
  turns: [
    turn('classify', 220, getOrder),
    turn('consult_policy', 320, ask(policy, 'Refund allowed: within 30 days')),
    sometimes(0.2, turn('screen', 180, ask(fraudCheck, 'Low risk'))),
    turn('reply', 520),
  ],
}

const concierge: AgentPlan = {
  name: 'concierge',
  version: '3.1.0',
  promptVersion: 'v21',
  model: MODELS.gpt41,
  systemTokens: 20_480,
  taskTokens: 4500,
  idleTools: ['change_address', 'cancel_order'],
  turns: [
    turn('plan', 160, getOrder, tool('track_shipment', 'order_id', 3500, 'In transit, due in 2 days')),
    sometimes(0.4, turn('search_kb', 120, retrieval('help_articles', 9000, '4 articles on delivery times'))),
    turn('answer', 420),
  ],
}

const faq: AgentPlan = {
  name: 'faq',
  version: '0.8.0',
  promptVersion: 'v3',
  model: MODELS.selfHosted,
  systemTokens: 2048,
  taskTokens: 3000,
  turns: [turn('answer', 260)],
}

const clauseAnalyst: AgentPlan = {
  name: 'clause_analyst',
  version: '1.5.2',
  promptVersion: 'v5',
  model: MODELS.sonnet,
  systemTokens: 22_000,
  taskTokens: 62_000,
  turns: [
    turn('extract_clauses', 2600, retrieval('search_precedents', 24_000, '9 similar clauses')),
    turn('assess_risk', 3200),
  ],
}

const counsel: AgentPlan = {
  name: 'counsel',
  version: '1.5.0',
  promptVersion: 'v9',
  model: MODELS.sonnet,
  systemTokens: 16_000,
  taskTokens: 9000,
  doubleRecordRate: 0.25,
  idleTools: ['request_signature'],
  turns: [
    turn('plan', 450, tool('fetch_contract', 'contract_id', 40_000, 'Supply agreement, 38 pages')),
    turn('delegate', 500, ask(clauseAnalyst, '3 clauses need changes')),
    turn('write_memo', 2400),
  ],
}

const extractor: AgentPlan = {
  name: 'extractor',
  version: '4.0.3',
  promptVersion: 'v15',
  model: MODELS.flash,
  systemTokens: 8192,
  taskTokens: 46_000,
  turns: [
    turn('read_invoice', 1800, tool('match_purchase_order', 'invoice_id', 5000, 'Matched, amounts agree')),
    turn('post_entry', 700),
  ],
}

const researcher: AgentPlan = {
  name: 'researcher',
  version: '2.0.0',
  promptVersion: 'v4',
  model: MODELS.gpt5,
  systemTokens: 7168,
  taskTokens: 28_000,
  turns: [
    turn('search', 1500, tool('search_news', 'account_id', 48_000, '12 articles from the last quarter')),
    turn('summarise', 4200),
  ],
}

const accountPlanner: AgentPlan = {
  name: 'account_planner',
  version: '2.0.0',
  promptVersion: 'v6',
  model: MODELS.gpt5,
  systemTokens: 9216,
  taskTokens: 14_000,
  turns: [turn('plan', 1200, ask(researcher, 'Expanding into two new regions')), turn('write_brief', 3400)],
}

const copywriter: AgentPlan = {
  name: 'copywriter',
  version: '0.3.0',
  promptVersion: 'v1',
  model: MODELS.haiku,
  systemTokens: 11_000,
  taskTokens: 48_000,
  turns: [
    turn('read_specs', 500, tool('get_product', 'sku', 16_000, 'Specification and 40 reviews')),
    turn('write_listing', 2600),
  ],
}

const supportDesk: Instrumentation = { dialect: 'genai', prompts: false, resource: serviceResource('support-desk') }

export const PRODUCTS: readonly Product[] = [
  {
    businessType: 'refund',
    runsPerDay: 48,
    instrumentation: { dialect: 'plain', prompts: false, resource: serviceResource('refund-desk') },
    agent: triage,
  },
  { businessType: 'order_support', runsPerDay: 76, instrumentation: supportDesk, agent: concierge },
  { businessType: 'order_support', runsPerDay: 10, instrumentation: supportDesk, agent: faq },
  {
    businessType: 'contract_review',
    runsPerDay: 11,
    instrumentation: { dialect: 'genai', prompts: false, resource: serviceResource('legal-assistant') },
    agent: counsel,
  },
  {
    businessType: 'invoice_processing',
    runsPerDay: 32,
    instrumentation: { dialect: 'aiSdk6', prompts: true, resource: serviceResource('accounts-payable') },
    agent: extractor,
  },
  {
    businessType: 'sales_research',
    runsPerDay: 14,
    instrumentation: { dialect: 'openinference', prompts: true, resource: serviceResource('sales-copilot') },
    agent: accountPlanner,
  },
  {
    businessType: 'product_listings',
    runsPerDay: 16,
    launchDay: -19,
    instrumentation: { dialect: 'aiSdk7', prompts: true, resource: serviceResource('catalogue-studio') },
    agent: copywriter,
  },
]
