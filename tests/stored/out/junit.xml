<?xml version="1.0" encoding="utf-8"?>
<testsuites name="arXiv:2604.20172v2" tests="2" failures="1" errors="0" skipped="0">
  <testsuite name="Your claims" tests="2" failures="1" errors="0" skipped="0">
    <testcase classname="user" name="drift">
      <system-out>holds. No counterexample in 22,179 cases, of which mpmath decided 24. Near ties: 4,197. Least slack: 0 (an exact tie).</system-out>
    </testcase>
    <testcase classname="user" name="too-sharp">
      <failure type="violated" message="violated: Theorem 3.1 with ln n">R_uniform &lt;= ln(n) given n &gt;= 1. Take m0 = 1/2; X = 0 (once). Then the left side is 0.693147 and the right side is 0.</failure>
    </testcase>
  </testsuite>
</testsuites>
