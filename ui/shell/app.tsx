import './shell.css'
import { Compass } from 'lucide-react'
import { type ReactNode, Suspense, useEffect, useRef } from 'react'
import { Route, Switch, useLocation } from 'wouter'
import { LinkButton } from '../kit/controls.tsx'
import { Card, PageHeader } from '../kit/layout.tsx'
import { useAccess } from '../kit/session.ts'
import { Empty, Loading } from '../kit/states.tsx'
import { ErrorBoundary } from './error-boundary.tsx'
import { SECTIONS } from './pages.ts'
import { Sidebar } from './sidebar.tsx'

export function App(): ReactNode {
  const [path] = useLocation()
  const { seesAllTenants } = useAccess()
  const sections = SECTIONS.filter(({ forTenants }) => forTenants || seesAllTenants)
  const main = useRef<HTMLElement>(null)
  const shownPath = useRef(path)
  useEffect(() => {
    if (shownPath.current === path) return
    shownPath.current = path
    scrollTo(0, 0)
    main.current?.focus({ preventScroll: true })
  }, [path])
  return (
    <div className="shell">
      <a className="skip-link button" href="#main">
        Skip to the page
      </a>
      <Sidebar sections={sections} />
      <main id="main" ref={main} className="stack" tabIndex={-1}>
        <ErrorBoundary key={path}>
          <Suspense fallback={<Loading height={160} />}>
            <Switch>
              {sections
                .flatMap(({ pages }) => Object.entries(pages))
                .map(([pattern, Page]) => (
                  <Route key={pattern} path={pattern}>
                    <Page />
                  </Route>
                ))}
              <Route component={NotFound} />
            </Switch>
          </Suspense>
        </ErrorBoundary>
      </main>
    </div>
  )
}

function NotFound(): ReactNode {
  return (
    <>
      <PageHeader title="Page not found" />
      <Card>
        <Empty
          icon={Compass}
          title="There is no page at this address"
          action={<LinkButton href="/">Go to the overview</LinkButton>}
        />
      </Card>
    </>
  )
}
