import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children }: Props) {
  return (
    <div className="empty-state">
      <span className="empty-state-icon">
        <Icon size={20} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}
