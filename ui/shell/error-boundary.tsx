import { Component, type ReactNode } from 'react'
import { Card, PageHeader } from '../kit/layout.tsx'
import { Failure } from '../kit/states.tsx'

/** Keeps the navigation standing when a page fails. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {}

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error }
  }

  override render(): ReactNode {
    if (this.state.error === undefined) return this.props.children
    return (
      <>
        <PageHeader title="Something went wrong" />
        <Card>
          <Failure error={this.state.error} retry={() => location.reload()} />
        </Card>
      </>
    )
  }
}
