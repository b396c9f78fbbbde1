// Run a module of the tests under Pyodide: node run.mjs PYODIDE_FOLDER MODULE PACKAGE...
import { fileURLToPath, pathToFileURL } from "node:url";

const [folder, module, ...packages] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide({ packages });
// Only the tests are mounted, so vectutor comes from its wheel.
pyodide.mountNodeFS("/project/tests", fileURLToPath(new URL("..", import.meta.url)));
pyodide.runPython(`
import runpy, sys
sys.path.insert(0, "/project")
runpy.run_module("${module}", run_name="__main__")
`);
