// GitHub's own parser and expression evaluator: JSON on standard input, JSON on standard output.
import { readFileSync } from "node:fs";
import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { convertWorkflowTemplate, NoOperationTraceWriter, parseWorkflow } from "@actions/workflow-parser";
import { parseAction } from "@actions/workflow-parser/actions/action-parser";

async function errorsIn({ name, content }) {
  const isAction = name.endsWith("action.yml");
  const parsed = (isAction ? parseAction : parseWorkflow)({ name, content }, new NoOperationTraceWriter());
  if (!isAction && parsed.value) await convertWorkflowTemplate(parsed.context, parsed.value);
  return parsed.context.errors.getErrors().map((error) => error.message);
}

function valueOf({ expression, github }) {
  const tree = new Parser(new Lexer(expression).lex().tokens, ["github"], []).parse();
  return new Evaluator(tree, JSON.parse(JSON.stringify({ github }), data.reviver)).evaluate().coerceString();
}

const task = { parse: errorsIn, evaluate: valueOf }[process.argv[2]];
Promise.all(JSON.parse(readFileSync(0, "utf8")).map(task)).then((answers) => console.log(JSON.stringify(answers)));
