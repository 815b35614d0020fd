import { answerCases } from '../suites/answers';

describe("at n8n's URL", () => answerCases(false));
describe('at the receiver', () => answerCases(true));
