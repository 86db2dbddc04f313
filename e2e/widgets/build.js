// Bundles each file of pages/ into a page in the directory that the first argument names.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { build } from "esbuild";

const outdir = process.argv[2];
const pages = readdirSync(join(import.meta.dirname, "pages")).map((file) => parse(file));

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: pages.map(({ base }) => join("pages", base)),
  outdir,
  bundle: true,
  minify: true,
  jsx: "automatic",
  loader: { ".ttf": "dataurl" },
  alias: { vue: "vue/dist/vue.esm-bundler.js" }, // the build that compiles templates
  define: { "process.env.NODE_ENV": '"production"', "process.env": "{}" },
  logLevel: "error",
});

mkdirSync(outdir, { recursive: true });
for (const { name } of pages) {
  writeFileSync(join(outdir, `${name}.css`), "", { flag: "a" });
  writeFileSync(
    join(outdir, `${name}.html`),
    `<!doctype html><html lang=en><meta charset=utf-8><title>${name}</title><link rel=stylesheet href=${name}.css>
<style>.form { display: grid; gap: 20px; max-width: 560px; padding: 24px; font-family: sans-serif }</style>
<body><div id=root></div><script src=${name}.js></script>`,
  );
}
