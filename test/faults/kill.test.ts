import { test } from 'vitest'
import { killRepeatedly } from '../operations/kills.ts'

const kills = Number(process.env.KILLS ?? 50)
const seed = Number(process.env.SEED ?? 1)

test(`${kills} kills lose nothing and double nothing (seed ${seed})`, () => killRepeatedly(kills, seed))
