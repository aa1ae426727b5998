import { parseSettings } from '../config/parse.ts'
import type { Settings } from '../config/settings.ts'
import type { Catalogue } from '../pricing/catalogue.ts'
import { bundledCatalogueFingerprint } from '../pricing/fingerprint.ts'
import type { PriceBook } from '../pricing/types.ts'
import { raiseMark, readState, writeState } from '../schema/state.ts'
import type { Warehouse } from '../schema/warehouse.ts'

/** The settings and prices in force. The warehouse stores them, so that every process settles alike. */
export class Rules {
  readonly settingsText: string
  readonly settings: Settings
  readonly catalogueFingerprint: string
  /** What a dialect needs to know of the settings. */
  readonly reading: { previews: boolean; labelKeys: ReadonlySet<string> }
  readonly #warehouse: Warehouse
  #catalogue: Promise<Catalogue | null> | undefined
  #book: PriceBook | undefined

  constructor(warehouse: Warehouse, settingsText: string, catalogueFingerprint: string) {
    this.#warehouse = warehouse
    this.settingsText = settingsText
    this.settings = parseSettings(settingsText, 'the stored settings')
    this.catalogueFingerprint = catalogueFingerprint
    this.reading = { previews: this.settings.previews, labelKeys: new Set(Object.values(this.settings.labels).flat()) }
  }

  /** `null` for a catalogue that came with another version of the package. */
  findCatalogue(): Promise<Catalogue | null> {
    this.#catalogue ??= this.#loadCatalogue().catch((error: unknown) => {
      this.#catalogue = undefined
      throw error
    })
    return this.#catalogue
  }

  async catalogue(): Promise<Catalogue> {
    const catalogue = await this.findCatalogue()
    if (catalogue === null) throw new Error(`The price catalogue ${this.catalogueFingerprint} is not stored`)
    return catalogue
  }

  async priceBook(): Promise<PriceBook> {
    const [{ createPriceBook }, catalogue] = await Promise.all([import('../pricing/price-book.ts'), this.catalogue()])
    this.#book ??= createPriceBook(catalogue, this.settings)
    return this.#book
  }

  async #loadCatalogue(): Promise<Catalogue | null> {
    if (this.catalogueFingerprint === bundledCatalogueFingerprint()) {
      return (await import('../pricing/catalogue.ts')).bundledCatalogue()
    }
    const name = catalogueName(this.catalogueFingerprint)
    const stored = (await readState(this.#warehouse, name))[name]
    return stored === undefined ? null : JSON.parse(stored)
  }
}

/** Keeps the current `Rules` of a warehouse, and what else every process has to heed. */
export class Rulebook {
  /** Epoch milliseconds. Spans that start earlier belong to expired days. */
  expiredBefore = 0
  /** Whether a restore has begun and not ended. */
  restoring = false
  #current: Rules
  readonly #warehouse: Warehouse

  private constructor(warehouse: Warehouse) {
    this.#warehouse = warehouse
    this.#current = new Rules(warehouse, '', bundledCatalogueFingerprint())
  }

  static async open(warehouse: Warehouse): Promise<Rulebook> {
    const rulebook = new Rulebook(warehouse)
    await rulebook.refresh()
    return rulebook
  }

  get current(): Rules {
    return this.#current
  }

  /** Picks up what another process has stored. */
  async refresh(): Promise<void> {
    const before = this.#current
    const state = await readState(this.#warehouse, 'settings', 'catalogue', 'expired_before', 'restoring')
    this.expiredBefore = Math.max(this.expiredBefore, Number(state.expired_before ?? 0))
    this.restoring = Boolean(state.restoring)
    const [settingsText, fingerprint] = [state.settings ?? '', state.catalogue || bundledCatalogueFingerprint()]
    const changed = settingsText !== before.settingsText || fingerprint !== before.catalogueFingerprint
    if (changed && this.#current === before) this.#current = new Rules(this.#warehouse, settingsText, fingerprint)
  }

  async expireBefore(epochMs: number): Promise<void> {
    await raiseMark(this.#warehouse, 'expired_before', epochMs)
    this.expiredBefore = Math.max(this.expiredBefore, epochMs)
  }

  /** The caller has parsed the text. */
  async storeSettings(text: string): Promise<void> {
    if (text === this.#current.settingsText) return
    await writeState(this.#warehouse, 'settings', text)
    this.#current = new Rules(this.#warehouse, text, this.#current.catalogueFingerprint)
  }

  /** `null` goes back to the catalogue that comes with the package. */
  async storeCatalogue(catalogue: Catalogue | null): Promise<void> {
    if (catalogue) await writeState(this.#warehouse, catalogueName(catalogue.fingerprint), JSON.stringify(catalogue))
    await writeState(this.#warehouse, 'catalogue', catalogue?.fingerprint ?? '')
    const fingerprint = catalogue?.fingerprint ?? bundledCatalogueFingerprint()
    this.#current = new Rules(this.#warehouse, this.#current.settingsText, fingerprint)
  }
}

function catalogueName(fingerprint: string): string {
  return `catalogue ${fingerprint}`
}
