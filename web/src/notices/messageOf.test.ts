import { expect, test } from "vitest";
import { ApiError } from "../api/client";
import { messageOf } from "./messageOf";

test("a refusal is told in the screen's words", () => {
  const message_parts = [
    { text: "left_only", term: { kind: "port", name: "left_only" } },
    { text: " is empty." },
  ];
  const notices = [
    { level: "warning", code: "a", message: "Something else." },
    { level: "error", code: "b", message: "left_only is empty.", message_parts },
  ];
  expect(messageOf(new ApiError(422, { notices }))).toBe('"Left only" is empty.');
});

test("only a failed request is blamed on the server", () => {
  expect(messageOf(new Error("Two columns would have one name."))).toBe("Two columns would have one name.");
  expect(messageOf(new TypeError("Failed to fetch"))).toBe("The Rowloom server is not answering.");
  expect(messageOf(new ApiError(502, undefined))).toBe("The server answered 502.");
});
