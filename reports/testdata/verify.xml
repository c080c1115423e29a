<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="loopcheck verify" tests="7" failures="2" errors="2">
  <testsuite name="loopcheck.claims" tests="5" failures="1" errors="2" skipped="0">
    <properties>
      <property name="seed" value="7"></property>
      <property name="flags" value="--seed 7 --cases 1000 --faults"></property>
    </properties>
    <testcase name="rate" classname="loopcheck.claims">
      <system-out>Status: held&#xA;Claim: retraining converges&#xA;Cases: 1,000 valid, 12 discarded, 2 replayed from the corpus&#xA;Worst ratio: 0.9995 (distance), 0.5000 (gap)&#xA;Worst case: rate = 0.5, start = [1, -2], noise = {kind = gaussian}</system-out>
    </testcase>
    <testcase name="rate/as-printed" classname="loopcheck.claims">
      <system-out>Violation: distance at t = 1: 0.5 exceeds 0.25&#xA;Instance: rate = 0.5, start = [1, -2], noise = {kind = gaussian}&#xA;Status: refuted&#xA;Claim: retraining converges twice as fast&#xA;Cases: 1 worked example&#xA;Worst ratio: 2.0000, over all the steps of this instance&#xA;loopcheck replay out/printed.json</system-out>
    </testcase>
    <testcase name="mine" classname="loopcheck.claims">
      <failure message="distance at t = 1: 0.5 exceeds 0.25">Violation: distance at t = 1: 0.5 exceeds 0.25&#xA;Instance: rate = 0.5, start = [1, -2], noise = {kind = gaussian}&#xA;Status: violated&#xA;Cases: 31 valid&#xA;Worst ratio: ≈2.0000, over all the steps of this instance&#xA;loopcheck replay &#39;./-my out/mine.json&#39;</failure>
    </testcase>
    <testcase name="vacuous" classname="loopcheck.claims">
      <error message="0 cases were valid and 9000 were discarded (ρ = 2, want &lt; 1)">Why: 0 cases were valid and 9000 were discarded (ρ = 2, want &lt; 1)&#xA;Status: inconclusive&#xA;Cases: 0 valid, 9,000 discarded</error>
    </testcase>
    <testcase name="broken" classname="loopcheck.claims">
      <error message="cannot compare NaN with 1">Error: cannot compare NaN with 1&#xA;Instance: rate = 0.5, start = [1, -2], noise = {kind = gaussian}&#xA;Status: error&#xA;Cases: 0 worked examples</error>
    </testcase>
  </testsuite>
  <testsuite name="loopcheck.faults" tests="2" failures="1" errors="0" skipped="0">
    <properties>
      <property name="seed" value="7"></property>
      <property name="flags" value="--seed 7 --cases 1000 --faults"></property>
    </properties>
    <testcase name="rate:stronger" classname="loopcheck.faults">
      <system-out>1 exceeds 0.9</system-out>
    </testcase>
    <testcase name="rate:stale" classname="loopcheck.faults">
      <failure message="survived 8,000 cases">a stale sample</failure>
    </testcase>
  </testsuite>
</testsuites>
