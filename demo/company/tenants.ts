import type { Random } from '../random.ts'
import type { RunLabels } from '../run.ts'

/** Invented customers. The weight is a share of the runs. */
const TENANTS = [
  { name: 'Larkspur Outfitters', weight: 270, tier: 'enterprise' },
  { name: 'Bluefern Grocers', weight: 180, tier: 'enterprise' },
  { name: '青禾零售', weight: 130, tier: 'enterprise' },
  { name: 'Quillon Freight', weight: 95, tier: 'enterprise' },
  { name: 'Marrowgate Books', weight: 75, tier: 'pro' },
  { name: 'Tindra Home', weight: 60, tier: 'pro' },
  { name: 'こもれび商事', weight: 48, tier: 'pro' },
  { name: 'The Greater Wexcombe & District Agricultural Supply Co-operative Society', weight: 40, tier: 'pro' },
  { name: 'Oakhollow Pets', weight: 32, tier: 'pro' },
  { name: 'Velmora Travel', weight: 26, tier: 'pro' },
  { name: 'Café Brumaire', weight: 18, tier: 'free' },
  { name: 'Pinwheel Cycles', weight: 13, tier: 'free' },
  { name: 'Saltmarsh Studio', weight: 9, tier: 'free' },
  { name: 'Juniper & Wren', weight: 4, tier: 'free' },
]

const NO_TENANT_RATE = 0.03
/** The share of runs without a tenant that lack the business type too. */
const NO_BUSINESS_TYPE_RATE = 0.4
const FOLLOW_UP_RATE = 0.3
const FOLLOW_UP_WITHIN_MS = 30 * 60_000

/** Who is behind a run. A user sometimes follows up on the `previous` run, in the same session. */
export function drawLabels(
  random: Random,
  businessType: string,
  startMs: number,
  previous?: { labels: RunLabels; startMs: number },
): RunLabels {
  const agent_run_id = `run_${random.hex(8)}`
  if (random.chance(NO_TENANT_RATE)) {
    return { agent_run_id, business_type: random.chance(NO_BUSINESS_TYPE_RATE) ? undefined : businessType }
  }
  if (previous?.labels.tenant_id && startMs - previous.startMs < FOLLOW_UP_WITHIN_MS && random.chance(FOLLOW_UP_RATE)) {
    return { ...previous.labels, agent_run_id, business_type: businessType }
  }
  const tenant = random.weighted(TENANTS)
  return {
    agent_run_id,
    business_type: businessType,
    tenant_id: tenant.name,
    user_tier: tenant.tier,
    'user.id': `user_${(TENANTS.indexOf(tenant) + 1) * 1000 + random.below(tenant.weight / 3)}`,
    'session.id': `sess_${random.hex(8)}`,
  }
}
