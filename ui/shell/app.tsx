import './shell.css'
import { skipToken, useQuery } from '@tanstack/react-query'
import { Compass } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { matchRoute, Route, useLocation, useRouter } from 'wouter'
import { LinkButton } from '../kit/controls.tsx'
import { Card, PageHeader } from '../kit/layout.tsx'
import { useAccess, useSession } from '../kit/session.ts'
import { Empty, Failure, Loading } from '../kit/states.tsx'
import { ErrorBoundary } from './error-boundary.tsx'
import { SECTIONS } from './pages.ts'
import { Sidebar } from './sidebar.tsx'
import { SignIn } from './sign-in.tsx'

const ROUTES = SECTIONS.flatMap((section) =>
  Object.entries(section.pages).map(([pattern, load]) => ({ section, pattern, load })),
)

export function App(): ReactNode {
  const [path] = useLocation()
  const { parser } = useRouter()
  const route = ROUTES.find(({ pattern }) => matchRoute(parser, pattern, path)[0])
  // Not React's lazy: Suspense holds a page back for 300 ms, and its questions with it.
  const code = useQuery({ queryKey: ['page', route?.pattern], queryFn: route?.load ?? skipToken, staleTime: 'static' })
  const session = useSession()
  const { seesAllTenants } = useAccess()

  const main = useRef<HTMLElement>(null)
  const shownPath = useRef(path)
  useEffect(() => {
    if (shownPath.current === path) return
    shownPath.current = path
    scrollTo(0, 0)
    main.current?.focus({ preventScroll: true })
  }, [path])

  if (session.data === undefined)
    return session.error && <Failure error={session.error} retry={() => session.refetch()} />
  if (session.data.role === null || session.data.role === 'ingest') return <SignIn />

  const sections = SECTIONS.filter(({ forTenants }) => forTenants || seesAllTenants)
  const page = (): ReactNode => {
    if (route === undefined || !sections.includes(route.section)) return <NotFound />
    if (code.error) return <Failure error={code.error} retry={() => location.reload()} />
    if (code.data === undefined) return <Loading height={160} />
    return (
      <Route path={route.pattern}>
        <code.data />
      </Route>
    )
  }
  return (
    <div className="shell">
      <a className="skip-link button" href="#main">
        Skip to the page
      </a>
      <Sidebar sections={sections} current={route?.section} />
      <main id="main" ref={main} className="stack" tabIndex={-1}>
        <ErrorBoundary key={path}>{page()}</ErrorBoundary>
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
