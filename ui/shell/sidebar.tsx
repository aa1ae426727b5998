import { Monitor, Moon, Sun } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import { Segmented } from '../kit/controls.tsx'
import { useScope } from '../kit/scope.ts'
import { hrefOf } from '../kit/url-state.ts'
import { Brand } from './brand.tsx'
import type { Section } from './pages.ts'
import { SignOut } from './sign-in.tsx'

const THEMES = [
  { value: 'system', label: 'System theme', icon: Monitor },
  { value: 'light', label: 'Light theme', icon: Sun },
  { value: 'dark', label: 'Dark theme', icon: Moon },
]

export function Sidebar({ sections, current }: { sections: Section[]; current: Section | undefined }): ReactNode {
  const { where, ...period } = useScope()
  const kept = { period, 'period and filters': { ...period, where } }
  return (
    <header className="sidebar">
      <Brand />
      <nav aria-label="Pages">
        {sections.map((section) => (
          <Link
            key={section.path}
            href={hrefOf(section.path, section.keeps && current?.keeps ? kept[section.keeps] : {})}
            aria-current={section === current ? 'page' : undefined}
          >
            <section.icon />
            {section.title}
          </Link>
        ))}
      </nav>
      <div className="row">
        <ThemeSwitch />
        <SignOut />
      </div>
    </header>
  )
}

function ThemeSwitch(): ReactNode {
  const { dataset } = document.documentElement
  const [theme, setTheme] = useState(dataset.theme ?? 'system')
  const choose = (chosen: string): void => {
    dataset.theme = chosen
    setTheme(chosen)
    localStorage.setItem('theme', chosen)
  }
  return <Segmented label="Theme" value={theme} options={THEMES} onChange={choose} />
}
