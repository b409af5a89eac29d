package dev.belay.processor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Transactional tools, undos and pending results: what reaches the wrapper, and what does not compile. */
class ActionKindsTest {
    @TempDir
    Path directory;

    private Javac javac(String source) {
        return new Javac(directory)
                .source("Tools", "import java.sql.Connection; import java.util.concurrent.CompletableFuture;" + source);
    }

    @Test
    void onlyATransactionalToolTakesAConnectionAndItFinishesWhenItReturns() {
        javac("""
                interface Tools {
                    @Tool @SideEffect(transactional = true) int fine(String sku, Connection connection);
                    @Tool @SideEffect void a(Connection connection); // error: Only a transactional tool is given a Connection
                    @Tool @ReadOnly void b(Connection connection); // error: Only a transactional tool is given a Connection
                    @Tool @SideEffect(transactional = true) CompletableFuture<String> c(); // error: commits when it returns
                    @Tool @SideEffect(transactional = true) Pending<String> d(); // error: commits when it returns
                    @Tool @SideEffect(transactional = true) void e(@NotNull Connection c); // error: Remove @NotNull
                    @Reconciles("fine") Reconciliation<Integer> find(); // error: is transactional
                }
                """).failsWhereMarked();
    }

    @Test
    void aPendingToolHasTheResultThatItIsCompletedWith() throws IOException {
        String wrapper = javac("""
                interface Tools {
                    record Parcel(String id) {}
                    @Tool @SideEffect Pending<Parcel> ship(String order);
                    @Tool @SideEffect CompletableFuture<Pending<Long>> payOut();
                    @Reconciles("ship") Reconciliation<Parcel> find(String order);
                    @Undoes("ship") @SideEffect Pending<Void> recall(Parcel parcel);
                }
                """).compiles().wrapper("BelayTools");

        assertThat(wrapper)
                .contains("ToolResult<Tools.Parcel> ship(", ".returns(Tools.Parcel.class)")
                .contains("ToolResult<Long> payOut(", ".returns(Long.class)", ".returns(Void.class)")
                .doesNotContain("Pending");
    }

    @Test
    void aPendingResultNeedsAnOperation() {
        javac("""
                interface Tools {
                    @Tool @ReadOnly Pending<String> a(); // error: no operation to finish later
                    @Tool @ReadOnly CompletableFuture<Pending<String>> b(); // error: no operation to finish later
                    @Tool @SideEffect Pending<Pending<String>> c(); // error: reported as done before its work is
                    @Tool @SideEffect Pending<String> d();
                    @Reconciles("d") Reconciliation<Pending<String>> find(); // error: must return Reconciliation<String>
                }
                """).failsWhereMarked();
    }

    @Test
    void anUndoThatIsNoToolHasNoTypedMethod() throws IOException {
        String wrapper = javac("""
                interface Tools {
                    @Undoes("charge") @SideEffect void release(String order);
                    @Tool @SideEffect void charge(String order);
                }
                """).compiles().wrapper("BelayTools");

        assertThat(wrapper).contains("ToolResult<Void> charge(").doesNotContain("ToolResult<Void> release(");
    }

    @Test
    void anUndoNamesOneSideEffectThatIsNoUndo() {
        javac("""
                interface Tools {
                    @Tool @ReadOnly void find();
                    @Tool @SideEffect void charge();
                    @Tool @SideEffect void reserve();
                    @Tool @SideEffect void ship();
                    @Tool @SideEffect void mail();
                    @Undoes("charge") @SideEffect void refund();
                    @Undoes("charge") @SideEffect void a(); // error: already has the undo refund
                    @Undoes("refund") @SideEffect void b(); // error: is an undo, which cannot be undone
                    @Undoes("find") @SideEffect void c(); // error: there is nothing to undo
                    @Undoes("chrage") @SideEffect void d(); // error: side effects: [charge, reserve, ship, mail]
                    @Undoes("reserve") void e(); // error: does not declare its effect
                    @Undoes("ship") @ReadOnly void f(); // error: so it changes something
                    @Undoes("mail") @SideEffect void charge(Attempt attempt); // error: Two tools are named 'charge'
                }
                """).failsWhereMarked();
    }

    @Test
    void anUndoTakesOnlyWhatTheLedgerKeeps() {
        javac("""
                interface Tools {
                    record Card(String holder, @Sensitive String number) {}
                    @Tool @SideEffect String a(long cents, @Sensitive String pin, List<Card> cards, @Nullable Integer tip,
                            @JsonFormat(pattern = "dd.MM.yyyy") java.time.LocalDate day);
                    @Undoes("a") @SideEffect void undoA(
                            int cents, // error: 'cents' is long in tool 'a', not int
                            String pin, // error: is or holds a @Sensitive value
                            List<Card> cards, // error: is or holds a @Sensitive value
                            int tip, // error: a primitive cannot be absent
                            java.time.LocalDate day, // error: another @JsonFormat
                            boolean notify, // error: A further argument must be optional
                            @ToolMemoryId Object chat, // error: has no memory id
                            @Nullable Boolean quietly);
                    @Tool @SideEffect String b(String order);
                    @Undoes("b") @SideEffect void undoB(String id, String ordr); // error: Each of [id, ordr] would be given
                    @Tool @SideEffect String c(@Subject String order);
                    @Tool @Undoes("c") @SideEffect void undoC(String order, @Nullable String why); // error: could be the result
                    @Tool @SideEffect String d(@Subject String order);
                    @Tool @Undoes("d") @SideEffect void undoD(String order, String id, @P(required = false) String why);
                }
                """).failsWhereMarked();
    }

    @Test
    void aModelsUndoMustSayWhichOperationItMeans() {
        javac("""
                interface Tools {
                    record Line(@Subject String sku) {}
                    @Tool @SideEffect void a(String order);
                    @Tool @Undoes("a") @SideEffect void undoA(String order); // error: has no @OperationKey or @Subject
                    @Tool @SideEffect void b(@OperationKey String order, @OperationKey int part, Line line);
                    @Tool @Undoes("b") @SideEffect void undoB(String order); // error: Take [order, part] or [line.sku]
                    @Tool @SideEffect void c(@OperationKey String order, Line line);
                    @Tool @Undoes("c") @SideEffect void undoC(Line line);
                    @Tool @SideEffect void d(@OperationKey String order, Line line);
                    @Tool @Undoes("d") @SideEffect void undoD(String order);
                }
                """).failsWhereMarked();
    }

    @Test
    void aClassCannotTurnItsInterfacesToolIntoAnUndo() {
        javac("""
                interface Tools {
                    @Tool @SideEffect void charge(@Subject String order);
                    @Tool @SideEffect void refund(String order);
                    abstract class Shop implements Tools {
                        @Undoes("charge") // error: @Undoes is not on the interface
                        public void refund(String order) {}
                    }
                }
                """).failsWhereMarked();
    }
}
