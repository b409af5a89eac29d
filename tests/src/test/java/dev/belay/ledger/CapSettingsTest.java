package dev.belay.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.Cap;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapSettingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            refnud  | amount         | names no registered tool       | refund
            balance | account        | names a read                   | limits(...)
            refund  | amonut         | is no parameter of the tool    | [amount]
            refund  | order          | is not a number                | [amount]
            credit  | credit         | is not a number                | [credit.amount]
            credit  | credit.account | is @Sensitive                  | [credit.amount]
            """)
    void aWrongCapStopsStartUpAndNamesTheFix(
            String tool, String parameter, String problem, String fix, @TempDir Path directory) {
        Belay.Builder builder = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools(new Refunds())
                .cap(tool, Cap.sumOf(parameter, BigDecimal.TEN, Duration.ofDays(1)));

        assertThatIllegalArgumentException().isThrownBy(builder::build).withMessageContainingAll(tool, problem, fix);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aLimitOrPeriodThatMakesNoSenseIsRefusedWhereItIsWritten() {
        assertThatIllegalArgumentException().isThrownBy(() -> Cap.count(-1, Duration.ofDays(1)));
        assertThatIllegalArgumentException().isThrownBy(() -> Cap.count(1, Duration.ZERO));
    }
}
