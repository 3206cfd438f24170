// Tightens opencode's permission rules. The last rule that matches wins, so order is meaning.

type Verdict = "allow" | "ask" | "deny";
type Rule = Verdict | Record<string, Verdict>;
export type Rules = Record<string, Rule>;

const allowsAll = (rule: Rule) => (typeof rule === "string" ? rule : rule["*"]) === "allow";
const asking = (rule: Rule): Rule => (typeof rule === "string" ? "ask" : { ...rule, "*": "ask" });

/** These rules in order. A key that comes again moves to its later place. */
export function chain(...lists: Rules[]): Rules {
  const rules: Rules = {};
  for (const [key, rule] of lists.flatMap(Object.entries)) {
    delete rules[key];
    rules[key] = rule;
  }
  return rules;
}

/** Rules that ask before every tool whose name starts with one of `gated`. */
export function asks(gated: string[]): Rules {
  return Object.fromEntries(gated.map((start) => [`${start}*`, "ask"]));
}

/** The person's rules, with every blanket allowance of a gated tool turned into a question. */
export function tighten(own: Rules | Verdict | undefined, gated: string[]): Rules {
  const rules = typeof own === "string" ? { "*": own } : (own ?? {});
  const tightened = Object.entries(rules).map(([key, rule]): Rules => {
    if (!allowsAll(rule)) return { [key]: rule };
    if (key === "*") return { [key]: rule, ...asks(gated) };
    return { [key]: gated.some((start) => key.startsWith(start)) ? asking(rule) : rule };
  });
  return chain(...tightened);
}
