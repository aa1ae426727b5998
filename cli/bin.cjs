#!/usr/bin/env node
// Each embedded query takes a thread of libuv's pool, which has four unless told otherwise before its first use.
// This file is CommonJS because loading an ES module is such a use.
process.env.UV_THREADPOOL_SIZE ??= '24'

import('./main.js')
