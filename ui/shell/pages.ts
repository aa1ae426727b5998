import {
  Bell,
  ChartColumn,
  Flame,
  LayoutDashboard,
  ListTree,
  type LucideIcon,
  ReceiptText,
  ShieldCheck,
  Tags,
} from 'lucide-react'
import { type ComponentType, lazy } from 'react'

interface Section {
  path: string
  title: string
  icon: LucideIcon
  /** What follows the user here from the page before. */
  keeps?: 'period' | 'period and filters'
  /** A viewer who is bound to one tenant may see it. */
  forTenants?: boolean
  /** By route pattern. */
  pages: Record<string, ComponentType>
}

function page<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
): ComponentType {
  return lazy(async () => ({ default: (await load())[name] as ComponentType }))
}

export const SECTIONS: readonly Section[] = [
  {
    path: '/',
    title: 'Overview',
    icon: LayoutDashboard,
    keeps: 'period and filters',
    forTenants: true,
    pages: { '/': page(() => import('../pages/overview/overview-page.tsx'), 'OverviewPage') },
  },
  {
    path: '/explore',
    title: 'Explore',
    icon: ChartColumn,
    keeps: 'period and filters',
    forTenants: true,
    pages: { '/explore': page(() => import('../pages/explore/explore-page.tsx'), 'ExplorePage') },
  },
  {
    path: '/runs',
    title: 'Runs',
    icon: ListTree,
    keeps: 'period and filters',
    forTenants: true,
    pages: {
      '/runs': page(() => import('../pages/runs/runs-page.tsx'), 'RunsPage'),
      '/runs/:id': page(() => import('../pages/runs/run-page.tsx'), 'RunPage'),
      '/compare': page(() => import('../pages/runs/compare-page.tsx'), 'ComparePage'),
    },
  },
  {
    path: '/waste',
    title: 'Waste',
    icon: Flame,
    keeps: 'period and filters',
    forTenants: true,
    pages: { '/waste': page(() => import('../pages/waste/waste-page.tsx'), 'WastePage') },
  },
  {
    path: '/alerts',
    title: 'Alerts',
    icon: Bell,
    pages: { '/alerts': page(() => import('../pages/alerts/alerts-page.tsx'), 'AlertsPage') },
  },
  {
    path: '/billing',
    title: 'Billing',
    icon: ReceiptText,
    forTenants: true,
    pages: { '/billing': page(() => import('../pages/billing/billing-page.tsx'), 'BillingPage') },
  },
  {
    path: '/quality',
    title: 'Data quality',
    icon: ShieldCheck,
    keeps: 'period',
    pages: { '/quality': page(() => import('../pages/quality/quality-page.tsx'), 'QualityPage') },
  },
  {
    path: '/prices',
    title: 'Prices',
    icon: Tags,
    keeps: 'period',
    pages: { '/prices': page(() => import('../pages/prices/prices-page.tsx'), 'PricesPage') },
  },
]
