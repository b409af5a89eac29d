package dev.belay.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps the benchmarks runnable. Nothing here is timed. */
class SpeedTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "read-inline-small",
                "read-deadline-large",
                "write-sqlite-64",
                "write-postgres-1",
                "transaction-postgres-16",
                "agent-turn",
                "agent-turn-write",
                "spring-ai-turn-write",
                "mcp-read"
            })
    void bothSidesPassTheirOwnChecks(String name) throws Exception {
        Duel duel = new Duel();
        duel.name = name;
        duel.open();

        for (int turn = 0; turn < 4; turn++) {
            duel.takeTurns();
            duel.call();
        }

        assertThatCode(duel::end).doesNotThrowAnyException();
    }

    @Test
    void givesEachTurnToTheSideThatTookIt() {
        Score score = Score.of(Case.named("read-inline-small"), 2, List.of(10.0, 30.0, 50.0, 10.0));

        assertThat(score.tsv()).isEqualTo("read-inline-small\t4.000");
    }
}
