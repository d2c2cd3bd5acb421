import { databaseSuite } from '../database/suite.fixture.ts';
import { sqliteDb } from './harness.fixture.ts';

databaseSuite(sqliteDb());
