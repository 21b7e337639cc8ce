import { Controller, Get, Patch } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoute, IdParam, JsonBody, type JsonObject } from '../platform/index.js';
import { type Agent, AgentChanges, Agents } from './agents.js';
import { type Task, TaskChanges, Tasks } from './tasks.js';

const TASK = {
  companyId: 'acme',
  taskId: 'task-1',
  assigneeAgentId: 'agent-1',
  workMode: 'ask',
  planAccepted: false,
};
const AGENT = {
  companyId: 'acme',
  agentId: 'agent-1',
  status: 'active',
  permissions: [],
  monthlyBudgetUsd: 25,
};

@ApiTags('Tasks and agents')
@Controller('admin/v1/companies/:companyId')
export class CompaniesController {
  constructor(
    private readonly agents: Agents,
    private readonly tasks: Tasks,
  ) {}

  @Get('tasks/:taskId')
  @AdminRoute({ summary: 'Show a task', returns: TASK })
  task(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('taskId', 'task-1') taskId: string,
  ): Promise<Task> {
    return this.tasks.find(companyId, taskId);
  }

  @Patch('tasks/:taskId')
  @AdminRoute({ summary: "Change a task's assignee or work mode, or accept its plan", returns: TASK })
  changeTask(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('taskId', 'task-1') taskId: string,
    @JsonBody(TaskChanges, { example: { workMode: 'ask' } }) changes: TaskChanges,
  ): Promise<Task> {
    return this.tasks.change(companyId, taskId, changes);
  }

  @Get('agents/:agentId')
  @AdminRoute({ summary: 'Show an agent', returns: AGENT })
  async agent(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('agentId', 'agent-1') agentId: string,
  ): Promise<JsonObject> {
    return view(await this.agents.find(companyId, agentId));
  }

  @Patch('agents/:agentId')
  @AdminRoute({ summary: 'Pause or resume an agent, or change its permissions or budget', returns: AGENT })
  async changeAgent(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('agentId', 'agent-1') agentId: string,
    @JsonBody(AgentChanges, { example: { monthlyBudgetUsd: 25 } }) changes: AgentChanges,
  ): Promise<JsonObject> {
    return view(await this.agents.change(companyId, agentId, changes));
  }
}

function view(agent: Agent): JsonObject {
  return {
    ...agent,
    monthlyBudgetUsd: agent.monthlyBudgetUsd === null ? null : Number(agent.monthlyBudgetUsd),
  };
}
