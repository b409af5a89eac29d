package dev.belay.samples.orders;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrderStoryTest {
    @Test
    void tellsWhatTheServicesCounted(@TempDir Path directory) throws SQLException {
        StringJoiner screen = new StringJoiner("\n");

        OrderStory.tell(directory, screen::add);

        assertThat(screen.toString())
                .containsSubsequence(
                        "has since been undone",
                        "charge A1 80.00, refund A1 80.00\n",
                        "in stock: 5, parcels: 0",
                        "started, but not finished yet",
                        "charge A1 80.00, refund A1 80.00, charge A1 80.00\n",
                        "in stock: 3, parcels: 1",
                        "They have arrived.",
                        "in stock: 3, parcels: 1");
    }
}
