import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { requestMessage } from '../behaviour/raw-peer.fixture.ts';
import { MODERN } from '../behaviour/schemas.fixture.ts';

/** An answer, of which only the start is kept: the test must not need the memory that it measures. */
class Answer {
  start = '';
  size = 0;
  add(chunk: Buffer) {
    if (this.start.length < 1000) this.start += chunk.toString('utf8', 0, 1000);
    this.size += chunk.length;
  }
}

export const modern = (id, method: string, params) => requestMessage(MODERN, id, method, params);

/** Starts the server with a heap of 512 MB. */
export async function startServer(folder: string) {
  const script = fileURLToPath(new URL('server.fixture.js', import.meta.url));
  const child = spawn(process.execPath, ['--max-old-space-size=512', script, folder]);
  const agent = new Agent();
  onTestFinished(() => {
    child.kill('SIGKILL');
    agent.destroy();
  });
  const url = String((await once(child.stderr, 'data'))[0]).trim();
  child.stderr.pipe(process.stderr);
  child.stdin.on('error', () => {});

  /** Gives the response as soon as its head has come. Nothing of its body is read yet. */
  function post(message, headers = {}) {
    const { method, params } = message;
    const mirrored = params?._meta && {
      'mcp-protocol-version': MODERN,
      'mcp-method': method,
      ...((params.uri ?? params.name) && { 'mcp-name': params.uri ?? params.name }),
    };
    const all = { 'content-type': 'application/json', ...mirrored, ...headers };
    const outgoing = request(url, { method: 'POST', headers: all, agent });
    const head = new Promise((resolve, reject) =>
      outgoing.on('response', resolve).on('error', reject),
    );
    head.catch(() => {});
    outgoing.end(JSON.stringify(message));
    return Object.assign(head, { sent: once(outgoing, 'finish').catch(() => {}) });
  }

  const overHttp = (messages) => {
    const heads = messages.map((message) => post(message));
    return {
      sent: Promise.all(heads.map(({ sent }) => sent)),
      read: () =>
        Promise.all(
          heads.map(async (head) => {
            const answer = new Answer();
            for await (const chunk of await head) answer.add(chunk);
            return answer;
          }),
        ),
    };
  };

  const overStdio = (messages) => {
    child.stdin.write(messages.map((message) => `${JSON.stringify(message)}\n`).join(''));
    const read = async () => {
      const answers = [new Answer()];
      for await (let chunk of child.stdout.iterator({ destroyOnReturn: false })) {
        for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10)) {
          answers.at(-1).add(chunk.subarray(0, end));
          if (answers.length === messages.length) return answers;
          answers.push(new Answer());
          chunk = chunk.subarray(end + 1);
        }
        answers.at(-1).add(chunk);
      }
      throw new Error('The server has died');
    };
    return { sent: undefined, read };
  };

  const overWebSocket = async (messages) => {
    const socket = new WebSocket(url.replace('http', 'ws'), 'mcp', { skipUTF8Validation: true });
    socket.binaryType = 'fragments';
    onTestFinished(() => socket.terminate());
    await once(socket, 'open');
    socket.pause();
    for (const message of messages) socket.send(JSON.stringify(message));
    const read = () =>
      new Promise((resolve, reject) => {
        const answers = [];
        socket.on('close', () => reject(new Error('The socket has closed')));
        socket.on('message', (data) => {
          const answer = new Answer();
          for (const fragment of [data].flat()) answer.add(fragment);
          if (answers.push(answer) === messages.length) resolve(answers);
        });
        socket.resume();
      });
    return { sent: undefined, read };
  };

  /** A small read by another client. */
  async function readSmall(uri: string): Promise<string> {
    const [answer] = await overHttp([modern(1, 'resources/read', { uri })]).read();
    return JSON.parse(answer.start).result.contents[0].text;
  }

  return {
    post,
    readSmall,
    peakMegabytes: async () => Number(await readSmall('peak://rss')) / 1e6,
    /** Each sends all the messages at once, and reads nothing until `read` is called. */
    flood: { HTTP: overHttp, stdio: overStdio, WebSocket: overWebSocket },
  };
}
