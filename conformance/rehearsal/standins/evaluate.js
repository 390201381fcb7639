// Stands in for IAM. Each line of input is {account, role, policies, checks}; each line of output has the checks' verdicts.
const readline = require("node:readline");
// runSimulation would refuse the ARN of a public SSM parameter, which has no account.
const { runUnsafeSimulation } = require("@cloud-copilot/iam-simulate");

readline.createInterface({ input: process.stdin }).on("line", (/** @type {string} */ line) => {
  const { account, role, policies, checks } = JSON.parse(line);
  const identityPolicies = (policies ?? []).map((policy, index) => ({ name: String(index), policy }));
  const verdicts = checks.map(({ action, resource, context }) =>
    runUnsafeSimulation(
      {
        request: { principal: role, action, resource: { resource, accountId: account }, contextVariables: context },
        identityPolicies,
        serviceControlPolicies: [],
        resourceControlPolicies: [],
      },
      {},
    ),
  );
  console.log(JSON.stringify(verdicts));
});
