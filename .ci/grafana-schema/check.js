// Usage: check.js SCHEMA_DIRECTORY DASHBOARD...
// Validates dashboards against Grafana's schemas, then checks what those leave open.
const { existsSync, readFileSync } = require('node:fs');
const Ajv = require('ajv');

const [directory, ...files] = process.argv.slice(2);
const ajv = new Ajv({ strict: false });
const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const schemaFile = (name) => `${directory}/${name}.schema.json`;
const UNITS = ['bytes', 'cps', 'none', 'percentunit', 's', 'short'];

function expect(holds, where, problem) {
  if (!holds) {
    console.error(`${where}: ${problem}`);
    process.exitCode = 1;
  }
}

function validate(name, value, where) {
  const valid = ajv.getSchema(name) ?? ajv.addSchema(read(schemaFile(name)), name).getSchema(name);
  expect(valid(value), where, ajv.errorsText(valid.errors));
}

function checkPanel(panel, where) {
  if (!existsSync(schemaFile(`${panel.type}-options`))) {
    return expect(false, where, `generate.js knows no panel type "${panel.type}"`);
  }
  const { unit, custom } = panel.fieldConfig.defaults;
  validate(`${panel.type}-options`, panel.options, where);
  if (custom) validate(`${panel.type}-custom`, custom, where);
  expect(panel.title && panel.description, where, 'needs a title and a description');
  expect(UNITS.includes(unit), where, `the unit "${unit}" is not one of ${UNITS}`);
  expect(panel.datasource.uid === '${datasource}', where, 'must use the data source variable');
  expect(panel.targets?.length, where, 'has no query');
  for (const { expr = '' } of panel.targets ?? []) {
    expect(expr.includes('kedge_'), where, 'a query has no expr');
    expect(!/kedge_\w+\b(?!\{job=~"\$job", instance=~"\$instance")/.test(expr), where, 'must filter by job and instance');
    expect(!/\[\d/.test(expr), where, 'must use $__rate_interval or $__range');
  }
}

expect(files.length, 'check.js', 'no dashboards');
for (const file of files) {
  const dashboard = read(file);
  validate('dashboard', dashboard, file);
  expect(new Set(dashboard.panels.map(({ id }) => id)).size === dashboard.panels.length, file, 'panel ids repeat');
  for (const panel of dashboard.panels.filter(({ type }) => type !== 'row')) {
    checkPanel(panel, `${file}, "${panel.title}"`);
  }
}
