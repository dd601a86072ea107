const PATHS = {
  close: "M6 6l12 12M18 6 6 18",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM20 20l-4.8-4.8",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  arrange: "M4 4h5v5H4zM15 7h5v5h-5zM8 15h5v5H8zM9 7l6 2M7 9l3 6",
  refresh: "M19.5 13a7.5 7.5 0 1 1-2-6.2L20 9M20 4v5h-5",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
};

interface Props {
  icon: keyof typeof PATHS;
  label: string;
  type?: "button" | "submit";
  onClick?: () => void;
}

export function IconButton({ icon, label, type = "button", onClick }: Props) {
  return (
    <button type={type} class="icon" aria-label={label} title={label} onClick={onClick}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={PATHS[icon]} />
      </svg>
    </button>
  );
}
