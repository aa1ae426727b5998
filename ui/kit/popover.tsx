import './popover.css'
import { Content, Portal, Root, Trigger } from '@radix-ui/react-popover'
import { type ReactElement, type ReactNode, useState } from 'react'

interface PopoverProps {
  label: string
  /** A `Button`. */
  trigger: ReactElement
  align?: 'start' | 'end'
  children(close: () => void): ReactNode
}

export function Popover({ label, trigger, align = 'start', children }: PopoverProps): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <Root open={open} onOpenChange={setOpen}>
      <Trigger asChild>{trigger}</Trigger>
      <Portal>
        <Content className="popover" aria-label={label} align={align} sideOffset={6} collisionPadding={12}>
          {children(() => setOpen(false))}
        </Content>
      </Portal>
    </Root>
  )
}
