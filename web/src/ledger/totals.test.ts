import { expect, test } from "vitest";
import { formatShortTotal } from "./totals";

test.each([
  ["1440123.50", "1,440,123.50"],
  ["-98765432109876543210", "−98,765,432,109,876,543,210"],
  ["123456789012.3456", "123,456,789,012.34…"],
  ["0.30000000000000004", "0.300000000000…"],
  ["1.2345678901234567e+21", "1.2345678901234567e+21"],
])("on a wire, %s reads %s", (total, shown) => {
  expect(formatShortTotal(total)).toBe(shown);
});
