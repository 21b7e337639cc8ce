export const STYLESHEET = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1b2330; --muted: #586274; --line: #d9dee6; --code: #f1f3f6;
  --accent: #1559c7; --on-accent: #fff; --good: #17693a; --bad: #b3261e; --warn: #7a4b00; --warn-page: #fff1d1;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12161d; --card: #1b212b; --text: #e7ebf1; --muted: #a0aabb; --line: #333c4a; --code: #12161d;
    --accent: #82b1ff; --on-accent: #0d1626; --good: #74d69a; --bad: #ff9a91; --warn: #ffd37a; --warn-page: #3b2e10;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 1rem/1.5 system-ui, sans-serif; }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 0 1.25rem; padding: 0.25rem 1rem; line-height: 2.75rem;
  background: var(--card); border-bottom: 1px solid var(--line); }
header nav { display: flex; gap: 1rem; }
header form { margin-left: auto; color: var(--muted); }
@media (max-width: 30rem) { header form span { display: none; } }
main { max-width: 50rem; margin: 0 auto; padding: 0.5rem 1rem 3rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: 1rem 0; }
h2 { font-size: 1.1rem; margin: 0 0 0.25rem; }
main > h2 { margin: 2rem 0 0.75rem; }
h3 { font-size: 0.85rem; margin: 1rem 0 0.25rem; color: var(--muted); }
p { margin: 0.5rem 0; }
a { color: var(--accent); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
mark { padding: 0 0.2em; border-radius: 3px; background: var(--warn-page); color: var(--warn); font-size: 0.85em; }
pre, code { font: 0.875rem/1.45 ui-monospace, monospace; }
pre { margin: 0; padding: 0.75rem; border-radius: 6px; background: var(--code); white-space: pre-wrap; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.1rem 1rem; margin: 1rem 0 0; font-size: 0.9rem; }
dt, .muted { color: var(--muted); }
dd { margin: 0; }
ul.rows { margin: 0; padding: 0; list-style: none; }
ul.rows li { padding: 0.5rem 0; border-top: 1px solid var(--line); }
.card { margin: 0 0 1rem; padding: 1rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.notice { padding: 0.6rem 0.8rem; border-radius: 6px; background: var(--warn-page); color: var(--warn); }
.good { color: var(--good); }
.bad { color: var(--bad); }
.actions { display: flex; flex-wrap: wrap; gap: 0.75rem 2rem; margin-top: 1rem; padding-top: 1rem; border-top: 1px solid var(--line); }
.actions form { display: flex; flex: 1 1 15rem; align-items: end; gap: 0.5rem; }
.actions label { flex: 1; margin: 0; }
label { display: block; font-size: 0.9rem; color: var(--muted); }
input { width: 100%; min-height: 2.75rem; padding: 0 0.6rem; border: 1px solid var(--muted); border-radius: 6px;
  background: var(--card); color: var(--text); font: 1rem system-ui, sans-serif; }
form.card button { margin-top: 1rem; }
button, .button { display: inline-block; min-height: 2.75rem; padding: 0.55rem 1.25rem; border: 1px solid currentcolor; border-radius: 6px;
  background: none; font: 600 1rem/1.5 system-ui, sans-serif; text-decoration: none; white-space: nowrap; cursor: pointer; }
.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
.actions .primary:only-of-type:nth-child(2) { flex: 1; }
.quiet { padding: 0 0 0 0.5rem; border: 0; color: var(--accent); font-weight: 400; text-decoration: underline; }
`;
