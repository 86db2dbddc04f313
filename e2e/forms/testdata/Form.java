import java.awt.GridLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import javax.swing.*;

/** A Swing form. Save writes what it holds as a line of the file args[0]. */
public class Form {
    public static void main(String[] args) {
        SwingUtilities.invokeLater(() -> show(Path.of(args[0])));
    }

    static void show(Path log) {
        JFrame frame = new JFrame("Swing form");
        frame.setLayout(new GridLayout(0, 2, 8, 8));
        JTextField name = add(frame, "Name", new JTextField(16));
        JComboBox<String> size = add(frame, "Size", new JComboBox<>(new String[] {"Small", "Medium", "Large"}));
        JTextArea notes = add(frame, "Notes", new JTextArea(2, 16));
        JSpinner count = add(frame, "Count", new JSpinner());
        JCheckBox agree = new JCheckBox("Agree");
        frame.add(agree);
        JButton save = new JButton("Save");
        save.addActionListener(e -> write(log, String.join("|", name.getText(), "" + size.getSelectedItem(),
                notes.getText().replace("\n", "/"), "" + count.getValue(), "" + agree.isSelected())));
        frame.add(save);
        JMenu file = new JMenu("File");
        file.add("Export").addActionListener(e -> write(log, "exported"));
        frame.setJMenuBar(new JMenuBar());
        frame.getJMenuBar().add(file);
        frame.pack();
        frame.setVisible(true);
    }

    static <T extends JComponent> T add(JFrame frame, String text, T field) {
        JLabel label = new JLabel(text);
        label.setLabelFor(field);
        frame.add(label);
        frame.add(field);
        return field;
    }

    static void write(Path log, String line) {
        try {
            Files.writeString(log, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
