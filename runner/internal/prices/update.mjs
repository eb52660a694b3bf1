// Prints table.tsv. Usage: node update.mjs FOLDER YYYY-MM-DD > table.tsv
// FOLDER is the unpacked npm package @pydantic/genai-prices, and the date is that of its release.
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'

const [folder, date] = process.argv.slice(2)
const { findProvider } = await import(resolve(folder, 'dist/index.js'))
const { version } = JSON.parse(readFileSync(resolve(folder, 'package.json')))
const providers = { anthropic: 'anthropic', openai: 'openai', gemini: 'google', openrouter: 'openrouter', groq: 'groq', mistral: 'mistral', deepseek: 'deepseek' }
const columns = ['input_mtok', 'output_mtok', 'cache_read_mtok', 'cache_write_mtok']

const names = (match) => match.or?.flatMap(names) ?? [match.equals ?? []].flat()

// The rates that hold on the date or later. The highest counts, so that a budget errs on the safe side.
function rates(prices) {
  if (!Array.isArray(prices)) return [prices]
  const current = prices.findLastIndex((rate) => rate.constraint?.start_date <= date)
  return prices.slice(Math.max(current, 0)).map((rate) => rate.prices)
}

const rows = new Map()
for (const [ours, theirs] of Object.entries(providers)) {
  for (const model of findProvider({ providerId: theirs }).models) {
    const all = rates(model.prices)
    const price = columns.map((column) => Math.max(...all.map((rate) => rate[column]?.base ?? rate[column] ?? 0)))
    const dearerFrom = all.flatMap((rate) => rate.input_mtok?.tiers?.map((tier) => tier.start) ?? [])
    const context = Math.min(model.context_window ?? Infinity, ...dearerFrom)
    if (!price[0] || !price[1]) continue
    for (const name of [model.id, ...names(model.match)]) {
      rows.set(`${ours}/${name}`.toLowerCase(), [Number.isFinite(context) ? context : 0, ...price])
    }
  }
}
console.log(`# Pydantic's genai-prices ${version}, of ${date}`)
console.log('# Made by update.mjs; see NOTICE. Model, context, then dollars for a million tokens: input, output, cache read, cache write.')
for (const name of [...rows.keys()].sort()) console.log([name, ...rows.get(name)].join('\t'))
