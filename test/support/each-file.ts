import { vi } from 'vitest'

// Files share a process, so that libraries are loaded and compiled once. Each gets its own copy of our modules.
vi.resetModules()
vi.restoreAllMocks()
vi.unstubAllEnvs()
