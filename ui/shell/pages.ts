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
import type { ComponentType } from 'react'

export interface Section {
  path: string
  title: string
  icon: LucideIcon
  /** What follows the user here from the page before. */
  keeps?: 'period' | 'period and filters'
  /** A viewer who is bound to one tenant may see it. */
  forTenants?: boolean
  /** Loaders, by route pattern. */
  pages: Record<string, () => Promise<ComponentType>>
}

export const SECTIONS: readonly Section[] = [
  {
    path: '/',
    title: 'Overview',
    icon: LayoutDashboard,
    keeps: 'period and filters',
    forTenants: true,
    pages: { '/': async () => (await import('../pages/overview/overview-page.tsx')).OverviewPage },
  },
  {
    path: '/explore',
    title: 'Explore',
    icon: ChartColumn,
    keeps: 'period and filters',
    forTenants: true,
    pages: { '/explore': async () => (await import('../pages/explore/explore-page.tsx')).ExplorePage },
  },
  {
    path: '/runs',
    title: 'Runs',
    icon: ListTree,
    keeps: 'period and filters',
    forTenants: true,
    pages: {
      '/runs': async () => (await import('../pages/runs/runs-page.tsx')).RunsPage,
      '/runs/:id': async () => (await import('../pages/runs/run-page.tsx')).RunPage,
      '/compare': async () => (await import('../pages/runs/compare-page.tsx')).ComparePage,
    },
  },
  {
    path: '/waste',
    title: 'Waste',
    icon: Flame,
    keeps: 'period and filters',
    forTenants: true,
    pages: { '/waste': async () => (await import('../pages/waste/waste-page.tsx')).WastePage },
  },
  {
    path: '/alerts',
    title: 'Alerts',
    icon: Bell,
    forTenants: true,
    pages: { '/alerts': async () => (await import('../pages/alerts/alerts-page.tsx')).AlertsPage },
  },
  {
    path: '/billing',
    title: 'Billing',
    icon: ReceiptText,
    forTenants: true,
    pages: { '/billing': async () => (await import('../pages/billing/billing-page.tsx')).BillingPage },
  },
  {
    path: '/quality',
    title: 'Data quality',
    icon: ShieldCheck,
    keeps: 'period',
    pages: { '/quality': async () => (await import('../pages/quality/quality-page.tsx')).QualityPage },
  },
  {
    path: '/prices',
    title: 'Prices',
    icon: Tags,
    keeps: 'period',
    pages: { '/prices': async () => (await import('../pages/prices/prices-page.tsx')).PricesPage },
  },
]
