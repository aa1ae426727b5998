#!/usr/bin/env -S MALLOC_MMAP_THRESHOLD_=1000000 node
// Under ingest, glibc's allocator (above) and ClickHouse's would each keep over 100 MB that has been freed.
process.env.JE_MALLOC_CONF ??= 'dirty_decay_ms:300'
// Each embedded query takes a thread of libuv's pool, which has four unless told otherwise before its first use.
// This file is CommonJS because loading an ES module is such a use.
process.env.UV_THREADPOOL_SIZE ??= '24'

import('./main.js')
