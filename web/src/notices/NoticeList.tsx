import "./notices.css";
import type { ReactNode } from "react";
import type { Notice } from "../api/types";
import { FixButtons } from "./FixButtons";
import { noticeKey, SEVERITY, severityOf, worstFirst } from "./severity";
import { useScreenWords } from "./useScreenWords";

interface Props {
  notices: Notice[];
  /** What the user can do about a notice, shown under its hint. */
  actions?: (notice: Notice) => ReactNode;
}

export function NoticeList({ notices, actions }: Props) {
  const worded = useScreenWords(notices);
  if (notices.length === 0) return null;
  return (
    <ul className="notices">
      {worstFirst(worded).map((notice) => {
        const severity = severityOf(notice);
        const { icon: Icon, title } = SEVERITY[severity];
        return (
          <li key={noticeKey(notice)} className="notice" data-severity={severity}>
            <Icon size={14} role="img" aria-label={title} />
            <div>
              <p>{notice.message}</p>
              {notice.example && !notice.message.includes(notice.example) && (
                <p className="notice-hint">
                  For example <code>{notice.example}</code>
                </p>
              )}
              {notice.hint && <p className="notice-hint">{notice.hint}</p>}
              {notice.fixes && notice.node && (
                <div className="notice-actions">
                  <FixButtons node={notice.node} fixes={notice.fixes} />
                </div>
              )}
              {actions && <div className="notice-actions">{actions(notice)}</div>}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
