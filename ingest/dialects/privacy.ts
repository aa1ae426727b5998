/** `tool.callId` and `TOOL-CALL-ID` both become `tool_call_id`, so that one pattern covers every spelling. */
function words(key: string): string {
  return key
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, '_')
}

const CREDENTIAL_KEY =
  /(^|_)(authorization|secrets?|password|passwd|passphrase|cookies?|credentials?|bearer|jwt)(_|$)|(^|_)(token|auth|pwd|dsn|signature|connection_string|(api|access|private|signing|license|subscription|master|encryption)_?(keys?|token)(_value)?)$/
const HEADER_KEY = /(^|_)headers?(_|$)/
const CONTENT_KEY =
  /(^|_)(prompts?|completions?|messages?|msg|contents?|inputs?|outputs?|results?|responses?|reply|requests?|utterance|goal|backstory|args|kwargs|arguments?|params|parameters|query|queries|question|answer|text|body|payload|statement|sql|command|instructions?|description|documents?|chunks?|thoughts?|thinking|reasoning|transcript|history|summary|preview|observation|stdout|stderr|stack|stacktrace|traceback|exception|error|events)(_|$)/
/** `prompt_name` and `query_type` describe content without holding any. */
const DESCRIBING_KEY = /_(version|id|name|type|kind|format|language|category|class|variant|mode|source|channel|effort)$/
const LIST_ITEM_KEY = /\.\d+(\.|$)/
const PER_SPAN_KEY =
  /^(telemetry|otel|process|host|os|http|url|net|network|server|client|user_agent|rpc|db|code|thread|container|k8s_pod|exception|logfire)_|(^|_)(timestamp|time|at|ms|duration|latency|tokens|cost|usd|temperature|top_[pk]|checkpoint(_ns)?|(span|trace|parent|call|use|event|request|message|response|invocation|instance|checkpoint)_id)$/

export function isCredentialKey(key: string): boolean {
  return CREDENTIAL_KEY.test(words(key))
}

/** False for headers, for content however short, and for what differs on every span and so groups nothing. */
export function isTagKey(key: string): boolean {
  const name = words(key)
  if (CONTENT_KEY.test(name) && !DESCRIBING_KEY.test(name)) return false
  // Namespaces end in a dot: `client.address` is the network's, `client_id` the application's.
  const perSpan = PER_SPAN_KEY.test(key.includes('.') ? name : `_${name}`)
  return !perSpan && !HEADER_KEY.test(name) && !LIST_ITEM_KEY.test(key)
}

const CREDENTIAL_VALUE = new RegExp(
  [
    /\b[Bb]earer\s+[\w.~+/=-]{6,}/,
    /\bBasic (?=\S*[\d=])[A-Za-z\d+/]{10,}=*/,
    /\b[sr]k[-_](?:(?:proj|ant|or|lf|live|test|svcacct|admin)[-_][\w-]+|[A-Za-z\d]{16,}|(?=[A-Za-z]+\d|\d+[A-Za-z])[A-Za-z\d]{6,})/,
    /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|(?:gh[pousr]|github_pat|hf|gsk)_\w{20,}|xox[a-z]-[\w-]{10,})/,
    /\beyJ[\w-]{8,}\.[\w.-]{8,}/,
    /:\/\/[^\s/:@]*:[^\s/@]+@/,
    /(?:[pP]assword|[sS]ecret|[tT]oken|api[_-]?[kK]ey|[?&](?:key|sig))"?(?:=|":\s?")[^\s&"]+/,
    /-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
)
const CREDENTIAL_VALUES = new RegExp(CREDENTIAL_VALUE, 'g')
const SHORTEST_CREDENTIAL = 8

export function holdsCredential(text: string): boolean {
  return text.length >= SHORTEST_CREDENTIAL && CREDENTIAL_VALUE.test(text)
}

export function withoutCredentials(text: string): string {
  return text.replace(CREDENTIAL_VALUES, '[redacted]')
}
